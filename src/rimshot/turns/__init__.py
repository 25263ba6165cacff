"""Reading the labelled turns that the study and the laugh predictor work on."""
