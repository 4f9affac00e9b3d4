"""What tokens cost, by the list prices that come with `genai-prices`. Nothing is fetched."""

from decimal import Decimal

from dragoman.providers.model import Usage
from dragoman.providers.names import is_draft


def price(model: str, usage: Usage) -> Decimal | None:
    """In US dollars, or `None` if it is not known."""
    if is_draft(model):
        return Decimal()
    # Long requests have higher rates, so a run's total must not be priced as a single request.
    count = max(usage.requests, 1)
    totals = (usage.input_tokens, usage.output_tokens, usage.cached_tokens, usage.cache_write_tokens)
    average = [total // count for total in totals]
    last = [total // count + total % count for total in totals]
    try:
        return (count - 1) * _price_of_request(model, *average) + _price_of_request(model, *last)
    except LookupError:
        return None


def warm(model: str) -> None:
    """Load the price list, which takes some 0.3 s. Call it in a thread while requests are under way."""
    price(model, Usage())


def _price_of_request(model: str, input_tokens: int, output_tokens: int, reads: int, writes: int) -> Decimal:
    import genai_prices

    provider, _, name = model.partition("/")
    reads = min(reads, input_tokens)
    usage = genai_prices.Usage(
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cache_read_tokens=reads,
        cache_write_tokens=min(writes, input_tokens - reads),
    )
    return genai_prices.calc_price(usage, name, provider_id=provider).total_price
