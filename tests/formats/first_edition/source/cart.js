class Cart {
  /** Adds up the prices of the items. */
  total() {
    let sum = 0;
    for (const item of this.items) sum += item.price;
    return sum;
  }
}

function isEmpty(cart) {
  return cart.items.length === 0;
}
