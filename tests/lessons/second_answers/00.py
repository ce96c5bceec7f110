import statistics

import numpy as np


def celsius(f):
    return (f + 40) / 1.8 - 40


def standardize(table):
    columns = [column.tolist() for column in table.T]
    return [
        [(v - statistics.fmean(c)) / statistics.pstdev(c) for v, c in zip(row, columns)]
        for row in table
    ]


def with_ones(table):
    return [[1, *row] for row in table]


def predict(w, rows):
    return [sum(a * b for a, b in zip(w, row)) for row in rows]


def squared_loss(w, rows, targets):
    return sum((t - h) ** 2 for t, h in zip(targets, predict(w, rows))) / (2 * len(rows))


def loss_gradient(w, rows, targets):
    return (rows.T @ rows @ w - targets @ rows) / len(rows)


def gradient_descent(rows, targets, rate, count):
    w = np.zeros(len(rows[0]))
    while count:
        w -= rate * loss_gradient(w, rows, targets)
        count -= 1
    return w
