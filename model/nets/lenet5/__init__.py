"""LeNet-5 twice: as published, to be read, and as matrix products, to be run."""
