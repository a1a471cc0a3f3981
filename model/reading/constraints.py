"""The public home of these two names. They are defined with the other shapes, in `model.schema`."""

from model.schema import Constraints, Region

__all__ = ["Constraints", "Region"]
