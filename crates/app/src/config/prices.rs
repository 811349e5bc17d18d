//! The `prices` key, and other amounts of money. An error completes the sentence "… must be".

use concierge_ports::records::money::{Money, Price, Prices};
use concierge_ports::why::{self, Why};
use serde_json::Value;

use super::values::text;

const KEYS: [&str; 3] = ["input", "cachedInput", "output"];
const MOST: f64 = 1e12;

pub fn money(value: &Value) -> Result<Money, Why> {
    let amount = value.as_f64().filter(|amount| (0.0..=MOST).contains(amount));
    amount.map(Money::of).ok_or_else(|| why::expected_amount(MOST))
}

pub fn currency(value: &Value) -> Result<String, Why> {
    let is_label = |label: &String| label.chars().count() <= 12 && !label.contains(char::is_control);
    text(value).ok().filter(is_label).ok_or_else(why::expected_currency)
}

pub fn prices(value: &Value) -> Result<Prices, Why> {
    let named = value.as_object().ok_or_else(why::expected_prices)?;
    let read = |(model, value): (&String, &Value)| match model.trim() {
        "" => Err(why::expected_named_models()),
        model => Ok((model.to_owned(), price(value).map_err(|why| why::expected_valid_price(model, why))?)),
    };
    named.iter().map(read).collect::<Result<_, _>>().map(Prices)
}

fn price(value: &Value) -> Result<Price, Why> {
    let fields = value.as_object().ok_or_else(why::price_not_a_mapping)?;
    if let Some(key) = fields.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(why::must_be(key, why::expected_one_of(KEYS.join(", "))));
    }
    let amount = |key: &str| money(&value[key]).map_err(|allowed| why::must_be(key, allowed));
    let (input, output) = (amount("input")?, amount("output")?);
    Ok(Price {
        input,
        output,
        cached_input: if value["cachedInput"].is_null() { input } else { amount("cachedInput")? },
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_wrong_price_is_named_with_its_model() {
        for (wrong, expected) in [
            (json!(0.28), "a mapping with input and output is expected"),
            (json!({"input": 1}), "output must be a number from 0 to 1000000000000"),
            (json!({"input": "$1", "output": 2}), "input must be a number from 0 to 1000000000000"),
            (
                json!({"input": 1, "output": 2, "cachedInput": -1}),
                "cachedInput must be a number from 0 to 1000000000000",
            ),
            (json!({"input": 1, "output": 2, "cached": 1}), "cached must be one of input, cachedInput, output"),
        ] {
            let refusal = prices(&json!({"flash": wrong})).unwrap_err();
            assert_eq!(refusal.english(), format!("valid, but for flash, {expected}"));
        }
        let read = prices(&json!({"flash": {"input": 0.28, "output": 0}})).unwrap();
        assert_eq!(read.get("any/Flash").map(|price| price.cached_input), Some(Money::of(0.28)));
    }
}
