import math
import statistics
from collections import Counter


def fill_missing(column, training):
    middle = statistics.median(x for x in training.tolist() if x == x)
    return [x if x == x else middle for x in column]


def rescale(column, training):
    centre, spread = statistics.fmean(training), statistics.pstdev(training.tolist())
    return [(x - centre) / spread if spread else 0 for x in column]


def levels_to_code(training, least):
    ranked = Counter(sorted(training)).most_common()
    return sorted(level for level, size in ranked[1:] if size >= least)


def label_losses(h, labels):
    return [math.log(1 / row[k]) for row, k in zip(h, labels)]


def mean_gain(ours, theirs):
    gains = [b - a for a, b in zip(ours, theirs)]
    return [statistics.mean(gains), math.sqrt(statistics.variance(gains) / len(gains))]


def binned_means(forecast, happened, bins):
    pairs, results = sorted(zip(forecast, happened)), []
    for left in range(bins, 0, -1):
        size = math.ceil(len(pairs) / left)
        results.append([statistics.fmean(side) for side in zip(*pairs[:size])])
        pairs = pairs[size:]
    return tuple(zip(*results))
