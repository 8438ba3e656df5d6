import numpy as np
import torch

import ernbench
from ernbench.nn.stopping import EarlyStopping


def test_training_stops_early_and_keeps_the_best_weights():
    losses, seen, module = iter([3, 1, 2, 2, 2]), [], torch.nn.Linear(1, 1)

    def held_out_loss():
        seen.append((module.weight.item(), module.training))
        return next(losses)

    model, inputs = ernbench.make("ern"), torch.ones(4, 1)
    model.history_, stopping = [], EarlyStopping(held_out_loss, patience=30)
    model.descend(module, inputs, None, lambda rows, _: module(inputs[rows]).sum(), stopping)
    assert len(model.history_) == 50 and stopping.best_epoch == 20
    assert (module.weight.item(), False) == seen[1] != seen[-1]


def test_dtan_holds_curves_out_but_never_a_whole_class(X):
    def details(y, **options):
        model = ernbench.make("dtan", epochs=12, recurrences=1, within_classes=True, **options)
        return model.fit(X, y).details()

    assert details(np.arange(12) % 2)["best_epoch"] == 12
    assert "best_epoch" not in details(np.arange(12)) | details(None, validation=0)
