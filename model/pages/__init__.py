"""From a picture to a `Page`: finding its fields by a layout, and reading them together."""
