import re


def unnumbered(value):
    """A text, or a list or dict of them, with `[secret]` for each `[secret-1a2b3c4d]`."""
    if isinstance(value, dict):
        return {key: unnumbered(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(unnumbered, value))
    return re.sub(r"(\[[a-z]+)-[0-9a-f]{8}\]", r"\1]", value) if isinstance(value, str) else value
