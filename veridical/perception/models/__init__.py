"""The models: their download, their export to ONNX, and their runtime."""
