"""The varieties of Noisy Harmonic Grammar that Praat and OTSoft simulate."""
