"""What a model remembers of its course besides the marks."""

from dataclasses import dataclass, replace

from reducta.school.batch import Batch
from reducta.school.findings import Method
from reducta.school.gradebook import Outcome


@dataclass(frozen=True)
class Course:
    method: Method
    outcome: Outcome
    batches: tuple[str, ...]  # the digest of each class seen

    def joined_by(self, batch: Batch) -> "Course":
        fail = tuple(dict.fromkeys(self.outcome.fail + batch.outcome.fail))
        outcome = replace(self.outcome, fail=fail)
        return replace(self, outcome=outcome, batches=(*self.batches, batch.digest))
