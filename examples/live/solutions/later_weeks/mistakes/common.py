import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sigmoid import sigmoid

from autograder.publishing.catalogue import mistake


@mistake("sum-not-mean", "You add the examples' costs up. J is their mean.", price=0.5)
def logisticCost(X, y, theta):
    h = sigmoid(X @ theta)
    return np.sum(-y * np.log(h) - (1 - y) * np.log(1 - h))


@mistake("classes-swapped", 'A high probability means "yes".', price=0.25)
def classify(X, theta):
    return ["no" if chance > 0.5 else "yes" for chance in sigmoid(X @ theta)]


@mistake("refitted", "transform must use what fit kept, and not the new rows' own.", price=0.25)
class Scaler:
    def fit(self, X):
        self.mean, self.deviation = X.mean(axis=0), X.std(axis=0)
        return self

    def transform(self, X):
        return (X - X.mean(axis=0)) / X.std(axis=0)


@mistake("one-step-wide", "Your two points are two steps apart, so divide by that.", price=0.5)
def numericalGradient(f, x, step=1e-5):
    return np.array([(f(x + nudge) - f(x - nudge)) / step for nudge in step * np.eye(len(x))])


@mistake("gaps-kept", "Leave out each row that lacks a value.", kind="slip")
def readSales(path):
    table = pd.read_csv(path, index_col="month")
    return table.assign(revenue=table["units"] * table["price"])


@mistake("no-error", "zip stops at the shorter list. Compare the lengths first.", kind="slip")
def accuracy(predicted, actual):
    return sum(p == a for p, a in zip(predicted, actual, strict=False)) / len(actual)


@mistake("from-zero", "Given one list, plot counts from 0. Give it the steps too.", kind="slip")
def plotCosts(costs):
    plt.plot(costs)
    plt.xlabel("Step")
    plt.ylabel("Cost")
