"""The decision table, and the questions that rough sets ask of it."""

import numpy as np
from numpy.typing import NDArray

from reducta.rough.rows import DistinctRows, Names


class DecisionTable(DistinctRows):
    """Rows described by attributes, with or without a decision."""

    def positive_region(self, attributes: Names = None) -> NDArray[np.intp]:
        """The rows whose decision the attributes settle."""
        return self.original_rows(self.relation.positive(self.subset(attributes)))
