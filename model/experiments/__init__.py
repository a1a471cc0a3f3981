"""The published experiments and the lecture's pictures, each a use of the one training loop."""
