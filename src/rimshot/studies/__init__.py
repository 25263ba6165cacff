"""The study of Purandare & Litman 2006, on anyone's turns."""
