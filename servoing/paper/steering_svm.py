"""Solvers for SVMs whose loss is the squared hinge plus a least-squares steering loss on the law's correction."""

from typing import NamedTuple

import numpy as np

from servoing.arrays import Floats, Matrix, Vector

AXIS_WEIGHTS = np.array([2, 2, 1.5, 1, 1, 1.5])  # in the steering loss; the rest is lost unless the object is centred
NEAR_ERROR_SQUARED = 0.3  # beyond which an example counts less in the steering loss: a direction is enough there
JITTER = 1e-3  # on the Gram matrix's diagonal, as a share of its mean
NEWTON_ROUNDS = 4
EXEMPLARS = 60
CALIBRATION_ALPHA = 1 / 0.003  # the logistic regression's penalty; a looser mix sets exemplars against each other
HOLD_OUT_EVERY = 5  # one instance in this many calibrates the exemplars instead of training them


class SvmProblem(NamedTuple):
    """n examples' scores and the law's corrections, both linear in p coefficients, of which the last is the bias."""

    scores: Matrix  # (n, p)
    corrections: Floats  # (n, 6, p)
    penalty: Matrix  # (p, p)

    @classmethod
    def with_bias(cls, scores: Matrix, corrections: Floats, gram: Matrix) -> SvmProblem:
        """The problem over m support vectors, from (n, m), (n, 6, m) and (m, m) arrays. The bias is not penalised."""
        penalty = gram + JITTER * gram.diagonal().mean() * np.eye(len(gram))
        return cls(
            np.pad(scores, ((0, 0), (0, 1)), constant_values=1),
            np.pad(corrections, ((0, 0), (0, 0), (0, 1))),
            np.pad(penalty, (0, 1)),
        )


class SteeringTargets(NamedTuple):
    """What is asked at each of n examples."""

    labels: Vector  # (n,) -1 for the desired class, +1 for the rest, and 0 between them
    corrections: Matrix  # (n, 6)
    weight: float  # of the steering loss against the hinge loss


def fit_svm(problem: SvmProblem, targets: SteeringTargets, ridge: float) -> Vector:
    """The (p,) coefficients that minimise both losses."""
    normal, right_side = _steering_equations(problem, targets, ridge)
    return _add_hinge_and_solve(normal, right_side, problem.scores, targets.labels)


def fit_exemplars(
    problem: SvmProblem, targets: SteeringTargets, ridge: float, instances: np.ndarray, distances: Vector
) -> tuple[Vector, float]:
    """One linear SVM for each instance at the goal, mixed by logistic regression on other instances (eq. 13).

    Args:
        instances: (n,) which instance each example shows.
        distances: (n,) of each example from the goal; an instance's nearest is its exemplar.

    Returns:
        The mix's (p,) coefficients, and its total weight.
    """
    from sklearn.linear_model import LogisticRegression

    held_out = instances % HOLD_OUT_EVERY == HOLD_OUT_EVERY - 1
    trained = ~held_out
    scores, labels = problem.scores, targets.labels
    normal, right_side = _steering_equations(
        problem._replace(corrections=problem.corrections[trained]),
        targets._replace(corrections=targets.corrections[trained]),
        ridge,
    )

    # All exemplars share the rest class, and so which of it is inside the margin: each is a rank-one update.
    rest = trained & (labels > 0)
    pooled = _add_hinge_and_solve(normal, right_side, scores[trained], labels[trained])
    inside = rest & (scores @ pooled < 1)
    count = np.count_nonzero(rest)
    normal = normal + scores[inside].T @ scores[inside] / count
    normal[-1, -1] += 1e-9
    shared = np.linalg.solve(normal, right_side + scores[inside].sum(axis=0) / count)

    chosen = np.unique(instances[trained])[:EXEMPLARS]
    positives = scores[[np.where(instances == instance, distances, np.inf).argmin() for instance in chosen]]
    updates = np.linalg.solve(normal, positives.T)
    violations = np.maximum(1 + positives @ shared, 0)
    exemplars = shared[:, None] - updates * violations / (1 + np.einsum("ep,pe->e", positives, updates))

    labelled = held_out & (labels != 0)
    calibration = LogisticRegression(alpha=CALIBRATION_ALPHA, class_weight="balanced")
    calibration.fit(scores[labelled] @ exemplars, labels[labelled] < 0)
    mix = exemplars @ calibration.coef_[0]
    mix[-1] += calibration.intercept_[0]
    return mix, float(-calibration.coef_.sum())


def _steering_equations(problem: SvmProblem, targets: SteeringTargets, ridge: float) -> tuple[Matrix, Vector]:
    """The normal equations of the loss without its hinge."""
    wanted = targets.corrections
    weights = targets.weight / len(wanted) / (NEAR_ERROR_SQUARED + np.square(wanted).sum(axis=1))
    roots = np.sqrt(weights)[:, None] * AXIS_WEIGHTS
    rows = (problem.corrections * roots[..., None]).reshape(-1, problem.corrections.shape[2])
    return rows.T @ rows + ridge * problem.penalty, rows.T @ (wanted * roots).ravel()


def _add_hinge_and_solve(normal: Matrix, right_side: Vector, scores: Matrix, labels: Vector) -> Vector:
    """Newton's method for the squared hinge loss, with the two classes weighed alike."""
    weights = np.zeros(len(labels))
    for in_class in (labels < 0, labels > 0):
        weights[in_class] = 1 / max(int(in_class.sum()), 1)
    inside = weights > 0
    for _ in range(NEWTON_ROUNDS):
        weighted = scores[inside].T * weights[inside]
        hessian = normal + weighted @ scores[inside]
        hessian[-1, -1] += 1e-9
        coefficients = np.linalg.solve(hessian, right_side + weighted @ labels[inside])
        inside = (weights > 0) & (labels * (scores @ coefficients) < 1)
    return coefficients
