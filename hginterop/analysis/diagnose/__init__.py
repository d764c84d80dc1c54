"""The parts of `diagnose`: contexts, the pairs and squares among them, their tests, and what each model predicts."""
