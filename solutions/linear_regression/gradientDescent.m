function [theta, J_history] = gradientDescent(X, y, theta, alpha, num_iters)
% Take num_iters steps of batch gradient descent, starting from theta.
%
%     theta := theta - (alpha / m) * X^T (X theta - y)
%
% X          m x n: one example a row. Its first column is already ones.
% y          m x 1: the true values.
% theta      n x 1: where to start.
% alpha      the learning rate.
% num_iters  the number of steps.
%
% It has two outputs:
%
% theta      n x 1: the parameters after the last step.
% J_history  num_iters x 1: the cost after each step.
%
% Example: from theta = [0; 1] the errors are [-1; -3], so X^T times the errors is
% [-4; -7]. One step with alpha = 0.5 and m = 2 adds [1; 1.75].
%
% >> [theta, J_history] = gradientDescent([1 1; 1 2], [2; 5], [0; 1], 0.5, 1)
% theta = [1; 2.75]
% J_history = 1.328125

    % BEGIN SOLUTION
    m = size(X, 1);
    J_history = zeros(num_iters, 1);
    for step = 1:num_iters
        slopes = X' * (X * theta - y) / m;
        theta = theta - alpha * slopes;
        J_history(step) = computeCost(X, y, theta);
    end
    % END SOLUTION
end
