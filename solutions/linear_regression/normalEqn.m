function theta = normalEqn(X, y)
% Return the theta of least cost, in one step, by the normal equation.
%
%     theta = (X^T X)^-1 X^T y
%
% X  m x n: one example a row. Its first column is already ones.
% y  m x 1: the true values.
%
% theta is n x 1.
%
% Example: the points (1, 2), (2, 5) and (3, 8) lie on the line y = -1 + 3 x.
%
% >> theta = normalEqn([1 1; 1 2; 1 3], [2; 5; 8])
% theta = [-1; 3]

    % BEGIN SOLUTION
    % Solving (X^T X) theta = X^T y is quicker and more exact than forming the inverse.
    theta = (X' * X) \ (X' * y);
    % END SOLUTION
end
