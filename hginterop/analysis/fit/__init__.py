"""The parts of a fit: its options, the likelihood, the optimiser, what the data determine, and intervals."""
