"""Shows a model the steps that the governor took in its place, in a form that its provider accepts."""
