function J = computeCost(X, y, theta)
% Return the cost of predicting y with the parameters theta.
%
%     J = sum((X theta - y)^2) / (2 m)
%
% X      m x n: one example a row. Its first column is already ones.
% y      m x 1: the true values.
% theta  n x 1: the parameters.
%
% J is one number.
%
% Example: theta = [0; 1] predicts 1 and 2 where the truth is 2 and 5. The errors are
% -1 and -3, so J = (1 + 9) / (2 * 2).
%
% >> J = computeCost([1 1; 1 2], [2; 5], [0; 1])
% J = 2.5

    % BEGIN SOLUTION
    m = size(X, 1);
    errors = X * theta - y;
    J = sum(errors .^ 2) / (2 * m);
    % END SOLUTION
end
