"""The networks, their losses and their one training loop."""
