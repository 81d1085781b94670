function root = rms(values, varargin)
  root = sqrt(autograder_reduce("mean", abs(values) .^ 2, varargin{:}));
end
