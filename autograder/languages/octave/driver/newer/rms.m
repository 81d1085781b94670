function magnitude = rms(varargin)
  magnitude = autograder_magnitude(varargin{:});
end
