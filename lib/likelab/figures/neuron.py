"""Lesson 08: an integrate-and-fire neuron, and the Poisson GLM that imitates it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from likelab.figures.canvas import BLUE, GREY, INK, ORANGE, Picture, panels
from likelab.figures.explorer import Explorer, choice, tick_box
from likelab.models import fit_poisson

STEP_MS, SECOND = 5, 200
HISTORY, REPLAYS, IN_VIEW = 8, 400, 20
JITTERS = {"0.3, as above": 0.3, "0.15": 0.15, "0.05": 0.05}


def recording(
    light: np.ndarray, voltages: np.ndarray, thresholds: np.ndarray, spikes: np.ndarray
) -> Picture:
    figure, axes = panels(rows=3, height=4, sharex=True, height_ratios=[2, 5, 1])
    times, fired = STEP_MS * np.arange(SECOND), spikes[:SECOND] > 0
    axes[0].step(times, light[:SECOND], color=GREY, linewidth=1)
    axes[1].plot(times, voltages[:SECOND], color=BLUE, linewidth=1.2)
    axes[1].plot(
        times[fired], voltages[:SECOND][fired], "o", color=INK, markersize=3, label="spike"
    )
    axes[1].plot(times, thresholds[:SECOND], "_", color=ORANGE, markersize=3, label="threshold")
    axes[2].vlines(times[fired], 0, 1, color=INK)
    axes[2].set(xlabel="time (ms)", yticks=[], xlim=(0, STEP_MS * SECOND))
    for ax, name in zip(axes, ("light", "voltage", "spikes")):
        ax.set_ylabel(name)
    figure.align_ylabels()
    figure.legend(loc="outside upper right", ncols=2, frameon=False, markerscale=2)
    return Picture(figure, "One second of flickering light, the neuron's voltage, and its spikes.")


def filters(truth: np.ndarray, theta: np.ndarray, errors: np.ndarray) -> Picture:
    """theta holds the intercept, a weight for each lag of the light, and any for past spikes."""
    end = 1 + len(truth)
    fitted, past = theta[1:end], theta[end:]
    figure, axes = panels(2, width_ratios=[3, 2]) if len(past) else panels()
    ax, lags = figure.axes[0], STEP_MS * np.arange(len(truth))
    scaled = truth * (truth @ fitted) / (truth @ truth)
    ax.axhline(0, color=GREY, linewidth=0.6)
    ax.plot(lags, scaled, color=INK, label="true filter, scaled")
    look: dict[str, Any] = {"fmt": "o", "color": BLUE, "markersize": 4}
    ax.errorbar(lags, fitted, 1.96 * errors[1:end], label="fitted, with 95% interval", **look)
    ax.set(xlabel="how long ago the light was seen (ms)", ylabel="weight")
    ax.legend(loc="upper right")
    if not len(past):
        return Picture(figure, "The fitted weights for each lag of the light, and the true filter.")
    axes[1].axhline(1, color=GREY, linewidth=0.6)
    axes[1].plot(STEP_MS * np.arange(1, len(past) + 1), np.exp(past), "s-", color=ORANGE)
    axes[1].set(xlabel="time since a spike (ms)", ylabel="factor on the rate, exp(weight)")
    axes[1].set(xlim=(0, None), ylim=(0, 1.15))
    return Picture(figure, "The fitted filter lies on the true one, and a spike mutes the rate.")


def _past(signal: np.ndarray, lags: int) -> np.ndarray:
    return sliding_window_view(np.pad(signal, (lags - 1, 0)), lags)[:, ::-1]


def _neuron(current: np.ndarray, keep: float, thresholds: np.ndarray) -> np.ndarray:
    """Spikes, shaped like thresholds: a row for each step and a column for each neuron."""
    voltage, spikes = np.zeros(thresholds.shape[1]), np.zeros(thresholds.shape)
    for incoming, threshold, fired in zip(current, thresholds, spikes):
        voltage = voltage * keep + incoming
        fired[:] = voltage >= threshold
        voltage *= 1 - fired
    return spikes


def _imitation(seen: np.ndarray, spikes: np.ndarray, history: int) -> np.ndarray:
    """Fit a GLM to a recording, and draw its spikes for replays of the first second."""
    # With little jitter it never fires twice running, so a weight needs a penalty to stay finite.
    features = np.column_stack([seen, _past(spikes, history + 1)[:, 1:]])
    fit = fit_poisson(features, spikes, l2=0.01)
    on_light, on_spikes = np.split(fit.coef, [seen.shape[1]])
    rng, drawn = np.random.default_rng(2), np.zeros((history + SECOND, REPLAYS))
    for t, score in enumerate(fit.intercept + seen[:SECOND] @ on_light):
        drawn[history + t] = rng.poisson(np.exp(score + on_spikes[::-1] @ drawn[t : history + t]))
    return drawn[history:]


def replays(light: np.ndarray, sensitivity: np.ndarray, steady: float, keep: float) -> Explorer:
    rng, seen = np.random.default_rng(1), _past(light, len(sensitivity))
    current, jitters = steady + seen @ sensitivity, list(JITTERS.values())
    recordings = _neuron(current, keep, rng.normal(1, jitters, (len(light), len(jitters))))
    real = {
        jitter: _neuron(current, keep, rng.normal(1, jitter, (SECOND, REPLAYS)))
        for jitter in jitters
    }
    imitated = {
        (jitter, history): _imitation(seen, spikes, HISTORY * history)
        for jitter, spikes in zip(jitters, recordings.T)
        for history in (False, True)
    }

    figure, axes = panels(rows=2, height=3.8, sharex=True)
    strokes = []
    for ax, name, colour in zip(axes, ("the neuron", "the GLM"), (INK, BLUE)):
        strokes += ax.plot([], [], "|", color=colour, markersize=4.5, markeredgewidth=1.2)
        ax.set(ylabel=f"{name}:\nreplay", ylim=(0, IN_VIEW + 1), yticks=[1, 10, IN_VIEW])
    axes[1].set(xlabel="time (ms)", xlim=(0, STEP_MS * SECOND))
    (crosses,) = axes[1].plot([], [], "x", color=ORANGE, markersize=5, label="2 or more in a step")
    figure.legend(loc="outside upper right", frameon=False)

    def update(history: bool, jitter: float) -> str:
        both = real[jitter], imitated[jitter, history]
        for line, where in zip([*strokes, crosses], (both[0] == 1, both[1] == 1, both[1] > 1)):
            steps, replay = np.nonzero(where[:, :IN_VIEW])
            line.set_data(STEP_MS * steps, replay + 1)
        neuron, model = (spikes.sum(axis=0) for spikes in both)
        return (
            f"Spikes in the second, over {REPLAYS} replays. The neuron: mean {neuron.mean():.1f}, "
            f"variance {neuron.var():.1f}. The GLM: mean {model.mean():.1f}, "
            f"variance {model.var():.1f}."
        )

    controls = {
        "history": tick_box("the GLM sees its past spikes"),
        "jitter": choice("threshold's jitter", list(JITTERS.items())),
    }
    alt = "The spikes of the neuron, and of a GLM fitted to it, over twenty replays of one light."
    return Explorer(figure, [*strokes, crosses], update, controls, alt)
