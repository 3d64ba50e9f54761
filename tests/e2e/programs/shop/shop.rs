// The Rust side of main.c.
extern "C" {
    fn mark();
}

pub struct Basket<T>(T);

pub trait Priced {
    fn price(&self);
}

impl<T> Priced for Basket<T> {
    #[inline(never)]
    fn price(&self) {
        weigh::<T>(); // in price
    }
}

#[inline(always)]
fn weigh<T>() {
    unsafe { mark() } // in weigh
}

#[no_mangle]
pub extern "C" fn checkout() {
    Basket(3u8).price(); // in checkout
}
