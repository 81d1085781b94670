% A made-up example hand-in: MATLAB, which needs the instructor's attention.
function J = computeCost(X, y, theta)
  J = mean((X * theta - y) .^ 2) / 2;
end
