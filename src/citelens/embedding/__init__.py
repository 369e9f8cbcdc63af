"""Turn texts and papers into vectors with a pretrained sentence encoder."""
