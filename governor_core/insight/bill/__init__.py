"""Works out what the model calls in traces cost, and what each change to the policy would save."""
