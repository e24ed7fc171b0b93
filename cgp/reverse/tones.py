"""Maps a picture's tones into the densities that a rule can be made to reach."""

from typing import Any

import numpy as np
from PIL import Image, ImageOps

from cgp.reverse.annealing.processor import Processor
from cgp.reverse.annealing.schedule import anneal
from cgp.reverse.budget import Budget
from cgp.reverse.problem import Problem


def densities_for(image: Image.Image, problem: Problem, workers: int) -> Any:
    """The goal of a blurred cost. It is the same whichever device then searches."""
    darkest = _reached(0, problem, workers) if problem.rule.fills_empty_space else 0
    lightest = _reached(0.7, problem, workers)
    grey = np.asarray(ImageOps.autocontrast(image.convert("L"), cutoff=0.5), np.float32) / 255
    return darkest + (lightest - darkest) * grey


def _reached(density: float, problem: Problem, workers: int) -> float:
    """How near a brief search comes to an even density."""
    shape = (2 * problem.gap + 32,) * 2
    plain = problem._replace(goal=np.full(shape, density, np.float32), torus=True)
    candidates = 400_000_000 // max(problem.gap, 8) ** 2
    budget = Budget(plain, np.zeros(shape, bool), candidates=candidates)
    anneal(budget, np.random.default_rng(0), Processor, workers)
    return float(plain.end_of(budget.best).mean())
