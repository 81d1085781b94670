import pandas as pd


def readSales(path):
    """Return the file's complete rows by month, with a last column `revenue`: units times price."""
    ### BEGIN SOLUTION
    table = pd.read_csv(path, index_col="month").dropna()
    return table.assign(revenue=table["units"] * table["price"])
    ### END SOLUTION
