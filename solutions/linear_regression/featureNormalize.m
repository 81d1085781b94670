function [X_norm, mu, sigma] = featureNormalize(X)
% Scale each column of X to mean 0 and standard deviation 1.
%
%     X_norm = (X - mu) / sigma
%
% X  m x n: one example a row, with no column of ones.
%
% It has three outputs:
%
% X_norm  m x n: the scaled features.
% mu      1 x n: the mean of each column.
% sigma   1 x n: the standard deviation of each column. Dividing by m - 1, as std(X) does,
%         and by m, as std(X, 1) does, are both right. Return the one that you scaled with.
%
% Example, with std(X):
%
% >> [X_norm, mu, sigma] = featureNormalize([1 10; 2 30; 3 50])
% X_norm = [-1 -1; 0 0; 1 1]
% mu = [2 30]
% sigma = [1 20]

    % BEGIN SOLUTION
    % The last argument, 1, runs down the rows, and so gives one number for each column.
    mu = mean(X, 1);
    sigma = std(X, 0, 1);
    X_norm = (X - mu) ./ sigma;
    % END SOLUTION
end
