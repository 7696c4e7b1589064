"""The objects that an application uses: `Governor`, `Session` and what their methods do."""
