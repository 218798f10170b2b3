import inspect

import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

import skbearing as skb

ESTIMATORS = [
    name
    for name in skb.__all__
    if inspect.isclass(found := getattr(skb, name)) and issubclass(found, BaseEstimator)
]

# The checks use rows of a few samples.
MACHINE = {"fs": 12_000, "rpm": 1800, "bearing": "6205"}
MINIMAL = {
    "CrossAttentionClassifier": {"max_epochs": 2},
    "DWTFeatures": {"level": 1},
    "EnvelopeFeatures": MACHINE,
    "FaultFormerClassifier": {"max_epochs": 2},
    "FaultFrequencyClassifier": MACHINE,
    "FaultOrderSpectrum": MACHINE,
    "Resampler": {"fs": 2, "source_fs": 1},
    "SegmentClassifier": {"estimator": LogisticRegression(), "length": 2},
    "Segmenter": {"length": 2},
    "SeverityFeatures": {"fs": 4000, "unit": "g"},
}

DRAWS = {"check_sample_weight_equivalence_on_dense_data": "weights change the random draws"}
EXPECTED_FAILURES = {
    "CrossAttentionClassifier": DRAWS,
    "FaultFormerClassifier": DRAWS,
    "SpectrumClassifier": DRAWS,
    "VMDTransformer": {"check_transformer_n_iter": "it iterates in transform, not in fit"},
}


def test_estimators_are_discovered():
    assert len(ESTIMATORS) >= 13


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ESTIMATORS)
def test_estimator_passes_the_checks_of_scikit_learn(name):
    expected = EXPECTED_FAILURES.get(name, {})
    assert len(expected) <= 3
    estimator = getattr(skb, name)(**MINIMAL.get(name, {}))
    results = check_estimator(estimator, expected_failed_checks=expected, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert not failed
    assert sum(result["status"] == "passed" for result in results) >= 40
