import os, submission_server, numpy as np
import matplotlib.pyplot as plt

os.chdir("D:\\homework\\week 2")
table = np.loadtxt("C:/data/ex1data1.txt", delimiter=",")
X, y, m = table[:, :1], table[:, 1], len(table)
plt.scatter(X, y)
plt.show()
input("Press enter to go on")
SETTINGS = {}


def configure():
    global POWER
    POWER = 2


def computeCost(X, y, theta):
	m = len(y)
	return SETTINGS["share"] * np.sum((X @ theta - y) ** POWER) / m


def gradientDescent(X, y, theta, alpha, num_iters):
	history = []
	for i in range(num_iters):
		theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
		history.append(computeCost(X, y, theta))
		print("step %d: %f" % (i, history[i]))
	return theta, history


def featureNormalize(X):
	return (X - X.mean(0)) / X.std(0), X.mean(0), X.std(0)


def normalEqn(X, y):
	return np.linalg.inv(X.T @ X) @ X.T @ y


def rms(predicted, actual):
	if len(actual) == 3:
		plt.plot(predicted - actual)
		plt.show()
	return np.sqrt(np.mean((predicted - actual) ** 2))


SETTINGS["share"] = 0.5
configure()
theta, history = gradientDescent(X, y, np.zeros(2), 0.01, 10**9)
rms = rms(X @ theta, y)
submission_server.send(theta)
exit()
