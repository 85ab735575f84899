"""The engines, and how work is chosen and split among them."""
