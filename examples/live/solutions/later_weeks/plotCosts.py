import matplotlib.pyplot as plt


def plotCosts(costs):
    """Draw the costs against the steps 1, 2, 3 and so on. Label the axes "Step" and "Cost"."""
    ### BEGIN SOLUTION
    plt.plot(range(1, len(costs) + 1), costs)
    plt.xlabel("Step")
    plt.ylabel("Cost")
    ### END SOLUTION
