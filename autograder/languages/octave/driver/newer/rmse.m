function magnitude = rmse(forecast, actual, varargin)
  magnitude = autograder_magnitude(forecast - actual, varargin{:});
end
