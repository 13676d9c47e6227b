from dateutil import parser


def total(price, quantity):
    return price * quantity


def year(date):
    return parser.isoparse(date).year
