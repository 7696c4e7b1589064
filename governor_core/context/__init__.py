"""The context budget, which limits the repeats, images and long results that tools put into a prompt."""
