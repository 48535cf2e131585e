# Counts what is on the shelves.
def count_stock(shelves)
  total = 0
  shelves.each { |shelf| total += shelf.size } # each has a size
  total
end

def low?(amount)
  limit = 3
  amount < limit
end
