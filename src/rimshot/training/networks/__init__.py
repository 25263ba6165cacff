"""Networks and fits that several recipes share."""
