function magnitude = autograder_magnitude(values, varargin)
  % What MATLAB's rms gives. Students' releases hold this file, so it goes by the spread and the
  % centre of the values, and shows nobody the formula that an exercise may ask for.
  spread = autograder_reduce("std", values, 1, varargin{:});
  magnitude = hypot(spread, autograder_reduce("mean", values, varargin{:}));
end
