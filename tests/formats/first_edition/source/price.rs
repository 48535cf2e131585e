/// Takes a share off a price.
fn discounted(price: f64, share: f64) -> f64 {
    let cut = price * share; // never rounded
    price - cut
}
