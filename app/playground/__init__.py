"""The playground: edit or import a model, run inference on it, take a quiz on it, share it and export it."""
