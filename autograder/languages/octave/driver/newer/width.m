function count = width(values)
  count = size(values, 2);
end
