function root = rmse(forecast, actual, varargin)
  root = sqrt(autograder_reduce("mean", abs(forecast - actual) .^ 2, varargin{:}));
end
