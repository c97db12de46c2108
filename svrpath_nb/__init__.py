"""Exact support vector regression paths and fast sparse regularization paths."""

from svrpath_nb.cd.loss_checks import check_loss
from svrpath_nb.cd.penalty_checks import check_penalty
from svrpath_nb.cd.glm import GLMPath, glm_path
from svrpath_nb.cd.losses import HuberLoss, LogisticLoss, MultinomialLoss, PoissonLoss, SquaredEpsilonLoss, SquaredLoss
from svrpath_nb.cd.penalties import MCP, SCAD, ElasticNet, NormL1, ZeroFunction
from svrpath_nb.cd.solve import Result, SolutionPath, lambda_max, solve, solve_path
from svrpath_nb.core import migration as _migration, storage as _storage
from svrpath_nb.core.storage import load, restore as _restore
from svrpath_nb.estimators.sparse import SparseClassifier, SparseRegressor
from svrpath_nb.estimators.sparse_cv import SparseClassifierCV, SparseRegressorCV
from svrpath_nb.estimators.svr import PathSVR
from svrpath_nb.estimators.svr_cv import PathSVRCV
from svrpath_nb.plots.choices import plot_cv, plot_selection
from svrpath_nb.plots.coefficients import plot_coefs
from svrpath_nb.plots.fit import plot_fit
from svrpath_nb.plots.motion import animate_path, path_slider
from svrpath_nb.plots.paths import plot_intercept, plot_sets, plot_thetas
from svrpath_nb.svr.functions import epspath, quantile_path, solve_svr, svrpath
from svrpath_nb.svr.path import SVRPath
from svrpath_nb.svr.selection import Selection
from svrpath_nb.svr.solution import SVRSolution

# Every pickle names this one function, at an address that will not change.
_restore.__module__, _restore.__qualname__ = __name__, "_restore"
_migration.fill_old_addresses(_storage.KINDS)

__all__ = [
    "svrpath", "epspath", "quantile_path", "solve_svr", "SVRPath", "SVRSolution", "Selection", "PathSVR", "PathSVRCV",
    "load",
    "solve", "solve_path", "lambda_max", "check_loss", "check_penalty", "Result", "SolutionPath",
    "SquaredLoss", "LogisticLoss", "PoissonLoss", "HuberLoss", "SquaredEpsilonLoss", "MultinomialLoss",
    "ZeroFunction", "NormL1", "ElasticNet", "MCP", "SCAD",
    "glm_path", "GLMPath", "SparseRegressor", "SparseRegressorCV", "SparseClassifier", "SparseClassifierCV",
    "plot_thetas", "plot_intercept", "plot_sets", "plot_fit", "plot_selection", "plot_cv", "plot_coefs",
    "path_slider", "animate_path",
]
