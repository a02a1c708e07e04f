"""Teaching a model the classes of thin sections. The default network needs no PyTorch."""
