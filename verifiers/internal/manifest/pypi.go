package manifest

import "strings"

// Distribution returns how the name of the package begins that provides a Python module of an unlike name, or "".
func Distribution(module string) string {
	return map[string]string{
		"attr": "attrs", "bs4": "beautifulsoup4", "bson": "pymongo", "crypto": "pycryptodome", "cv2": "opencv", "dns": "dnspython",
		"fitz": "pymupdf", "git": "gitpython", "google": "protobuf", "grpc": "grpcio", "mysqldb": "mysqlclient", "pil": "pillow",
		"pkg-resources": "setuptools", "rest-framework": "djangorestframework", "skimage": "scikit-image", "sklearn": "scikit-learn",
	}[strings.ReplaceAll(strings.ToLower(module), "_", "-")]
}
