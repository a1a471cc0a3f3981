"""Generated writing, paper and pages, to train and test on."""
