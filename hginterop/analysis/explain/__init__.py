"""The parts of `explain`: the steps, the surprises, and how the models differ on one tableau."""
