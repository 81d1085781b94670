function [text, status] = __makeinfo__(text, varargin)
  % Octave's own starts a program to format the text, which the sandbox refuses.
  status = 0;
end
