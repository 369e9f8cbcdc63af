"""The neural forecasters: an input layout, an encoder and a pooling, trained by one loop."""
